template:
  bootstrap: 5

reference:
- title: Fit a matrix
  contents: [nmf, snmf, plsi, convex_nmf, tri_nmf, binary_nmf, orthogonal_nmf, symmetric_nmf]
- title: Fit a tensor
  contents: [ntf_masked, as_tensor, smooth_penalty, tv_constraint, max_complexity]
- title: Exact ranks
  contents: [semi_rank, nonneg_rank, wedderburn]
- title: Choose and trust a fit
  contents: [select_rank, stability, match_components, compare_features, perplexity]
- title: Read and use a fit
  contents:
  - nonneg_fit
  - top_features
  - clusters
  - cluster_scores
  - matches("[.]nonneg_")
- title: Losses, penalties and methods
  contents:
  - fit_control
  - loss_beta
  - elastic_net
  - matches("_(solver|init|search)$")
- title: Data
  contents: [distribute, simulate_matrix, simulate_tensor]
