function "tls_blocks" {
  params = [configs]
  result = flatten([for config in configs : try(config.tls_client_config, [])])
}

resource_policy "argocd_cluster" "insecure-with-ca" {
  help = "remove insecure, so that the certificate is checked against ca_data"

  enforce {
    for_each      = tls_blocks(try(attrs.config, []))
    condition     = try(each.value.insecure, null) != true || text(try(each.value.ca_data, null)) == ""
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
    condition     = try(each.value.insecure, null) != true || (isknown(text(try(each.value.ca_data, null))) && text(try(each.value.ca_data, null)) != "")
    attribute     = each.value.insecure
    error_message = "the server's certificate is not checked"
  }
}

resource_policy "argocd_cluster" "ca-not-pem" {
  enforcement_level = "advisory"
  help              = "give the text that starts with -----BEGIN; a kubeconfig's value needs base64decode()"

  enforce {
    for_each      = tls_blocks(try(attrs.config, []))
    condition     = text(try(each.value.ca_data, null)) == "" || strcontains(text(try(each.value.ca_data, null)), "-----BEGIN ")
    attribute     = each.value.ca_data
    error_message = startswith(each.value.ca_data, "LS0tLS1CRUdJTi") ? "ca_data is base64, but must be the PEM text itself" : "ca_data is not PEM text"
  }
}

resource_policy "argocd_cluster" "incomplete-client-certificate" {
  enforcement_level = "advisory"
  help              = "set both, or neither"

  enforce {
    for_each      = tls_blocks(try(attrs.config, []))
    condition     = (text(try(each.value.cert_data, null)) == "") == (text(try(each.value.key_data, null)) == "")
    attribute     = each.value
    error_message = text(try(each.value.cert_data, null)) == "" ? "key_data is set, but cert_data is not" : "cert_data is set, but key_data is not"
  }
}
