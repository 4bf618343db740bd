resource "argocd_cluster" "shard" {
  attrs = { shard = "12" }
}

resource "argocd_cluster" "no_shard" {
  attrs = { shard = null }
}

resource "argocd_cluster" "named_shard" {
  expect_failure = ["shard"]
  attrs          = { shard = "first" }
}

resource "argocd_cluster" "fraction" {
  expect_failure = ["shard"]
  attrs          = { shard = "1.5" }
}

resource "argocd_cluster" "huge_shard" {
  expect_failure = ["shard"]
  attrs          = { shard = "9223372036854775808" }
}

resource "argocd_cluster" "alone" {
  attrs = { server = "https://a.example.invalid" }
}

resource "argocd_cluster" "first" {
  expect_failure = ["duplicate-server"]
  attrs          = { server = "https://b.example.invalid" }
}

resource "argocd_cluster" "second" {
  expect_failure = ["duplicate-server"]
  attrs          = { server = "https://b.example.invalid//" }
}

resource "argocd_cluster" "elsewhere" {
  meta  = { provider_alias = "other" }
  attrs = { server = "https://b.example.invalid" }
}

resource "argocd_cluster" "http" {
  expect_failure = ["plain-http"]
  attrs          = { server = "HTTP://c.example.invalid" }
}
