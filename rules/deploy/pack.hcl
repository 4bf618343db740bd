# No sources: template_path is tfgate's own, so the interface is not that of a published release.
module {
  variables = ["deploy_path", "deploy_trigger"]
}
