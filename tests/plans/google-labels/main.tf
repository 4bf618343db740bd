terraform {
  required_providers {
    google = { source = "hashicorp/google", version = "7.33.0" }
  }
}

provider "google" {
  project        = "example"
  access_token   = "CANARY-fake-access-token"
  default_labels = { owner = "platform", env = "prod" }
}

provider "google" {
  alias                           = "plain"
  project                         = "example"
  access_token                    = "CANARY-fake-access-token"
  add_terraform_attribution_label = false
}

resource "google_pubsub_topic" "unlabelled" {
  name = "unlabelled"
}

resource "google_pubsub_topic" "labelled" {
  name   = "labelled"
  labels = { env = "dev", size = 3, blank = "" }
}

resource "google_pubsub_topic" "null_labels" {
  name   = "null-labels"
  labels = { owner = null, other = null }
}

resource "google_pubsub_topic" "plain" {
  provider = google.plain
  name     = "plain"
  labels   = { name = "a" }
}

resource "google_storage_bucket" "labelled" {
  name     = "labelled"
  location = "EU"
  labels   = { name = "a" }
  versioning {
    enabled = "true"
  }
}

resource "google_container_cluster" "labelled" {
  name            = "labelled"
  location        = "europe-west1"
  resource_labels = { name = "a" }
}
