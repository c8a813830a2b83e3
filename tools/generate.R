# Rewrites the generated files: the Rcpp exports, NAMESPACE and man/.
Rcpp::compileAttributes()
roxygen2::roxygenise(load_code = function(path) {
  code <- roxygen2::load_source(path)
  # Its S4 versions of print(), summary() and others would hide that our functions are S3 methods.
  detach("package:Matrix")
  code
})
