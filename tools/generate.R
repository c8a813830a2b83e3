# Rewrites the generated files: the Rcpp exports, NAMESPACE and man/.
Rcpp::compileAttributes()
roxygen2::roxygenise()
