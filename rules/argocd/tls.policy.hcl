function "tls_blocks" {
  params = [configs]
  result = flatten([for config in configs : try(config.tls_client_config, [])])
}

function "is_insecure" {
  params = [tls]
  result = try(tls.insecure, null) == true
}

resource_policy "argocd_cluster" "insecure-with-ca" {
  help = "remove insecure, so that the certificate is checked against ca_data"

  enforce {
    for_each      = tls_blocks(try(attrs.config, []))
    condition     = !is_insecure(each.value) || text(each.value, "ca_data") == ""
    attribute     = each.value.insecure
    related       = { "the certificate authority" = each.value.ca_data }
    error_message = "insecure is true although ca_data is set, and the Kubernetes client refuses the pair"
  }
}

resource_policy "argocd_cluster" "insecure" {
  enforcement_level = "advisory"
  help              = "remove insecure, and give the server's certificate authority in ca_data"

  enforce {
    for_each      = tls_blocks(try(attrs.config, []))
    condition     = !is_insecure(each.value) || (isknown(text(each.value, "ca_data")) && text(each.value, "ca_data") != "")
    attribute     = each.value.insecure
    error_message = "the server's certificate is not checked"
  }
}

resource_policy "argocd_cluster" "ca-not-pem" {
  enforcement_level = "advisory"
  help              = "give the text that starts with -----BEGIN; a kubeconfig's value needs base64decode()"

  enforce {
    for_each      = tls_blocks(try(attrs.config, []))
    condition     = text(each.value, "ca_data") == "" || strcontains(text(each.value, "ca_data"), "-----BEGIN ")
    attribute     = each.value.ca_data
    error_message = startswith(each.value.ca_data, "LS0tLS1CRUdJTi") ? "ca_data is base64, but must be the PEM text itself" : "ca_data is not PEM text"
  }
}

resource_policy "argocd_cluster" "incomplete-client-certificate" {
  enforcement_level = "advisory"
  help              = "set both, or neither"

  enforce {
    for_each      = tls_blocks(try(attrs.config, []))
    condition     = (text(each.value, "cert_data") == "") == (text(each.value, "key_data") == "")
    attribute     = each.value
    error_message = text(each.value, "cert_data") == "" ? "key_data is set, but cert_data is not" : "cert_data is set, but key_data is not"
  }
}
