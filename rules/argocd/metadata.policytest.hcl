resource "argocd_cluster" "valid" {
  attrs = { metadata = [{ labels = { "example.invalid/Tier" = "a_b", empty = "" }, annotations = { "Example.invalid/note" = "any text" } }] }
}

resource "argocd_cluster" "unset" {
  attrs = { metadata = [{ labels = null }] }
}

resource "argocd_cluster" "label_key" {
  expect_failure = ["metadata"]
  attrs          = { metadata = [{ labels = { "Example.invalid/tier" = "a" } }] }
}

resource "argocd_cluster" "label_value" {
  expect_failure = ["metadata"]
  attrs          = { metadata = [{ labels = { tier = "two words" } }] }
}

resource "argocd_cluster" "long_value" {
  expect_failure = ["metadata"]
  attrs          = { metadata = [{ labels = { tier = format("%064d", 0) } }] }
}

resource "argocd_cluster" "annotation_key" {
  expect_failure = ["metadata"]
  attrs          = { metadata = [{ annotations = { "a/b/c" = "" } }] }
}
