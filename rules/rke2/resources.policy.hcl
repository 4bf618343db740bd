# The CPU and memory of the control plane's components.

locals {
  components = ["etcd", "kube_apiserver", "kube_controller_manager", "kube_proxy", "kube_scheduler"]
  multiples = {
    n  = 1e-9, u = 1e-6, m = 1e-3, k = 1e3, M = 1e6, G = 1e9, T = 1e12, P = 1e15, E = 1e18
    Ki = 1024, Mi = 1048576, Gi = 1073741824, Ti = 1099511627776, Pi = 1125899906842624, Ei = 1152921504606846976
  }
}

# The number that a Kubernetes quantity stands for, or null.
function "amount" {
  params = [quantity]
  result = try(
    [
      for parts in [regex("^([+-]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+))(?:([KMGTPE]i|[numkMGTPE])|([eE][+-]?[0-9]{1,3}))?$", quantity)] :
      try(parts[0] * local.multiples[parts[1]], tonumber("${parts[0]}${parts[2]}"), tonumber(parts[0]))
    ][0],
    null,
  )
}

# A request and a limit, each of which may be null, for each component that has settings and each kind of resource.
function "allowances" {
  params = [inputs]
  result = elements([
    for settings in elements([for name in local.components : try(inputs["${name}_resources"], null)]) : [
      for kind in ["cpu", "memory"] :
      { kind = kind, request = try(settings.requests[kind], null), limit = try(settings.limits[kind], null) }
    ]
  ]...)
}

module_policy "rke2" "invalid-quantity" {
  enforcement_level = "advisory"

  enforce {
    for_each      = elements([for allowance in allowances(attrs) : [allowance.request, allowance.limit]]...)
    condition     = amount(each.value) != null
    attribute     = each.value
    error_message = "${jsonencode(each.value)} is not a Kubernetes quantity, so RKE2 ignores it"
    help          = "write CPU as in 0.5 or 500m, and memory as in 512M or 1Gi"
  }
}

module_policy "rke2" "request-above-limit" {
  enforcement_level = "advisory"

  enforce {
    for_each      = allowances(attrs)
    condition     = try(amount(each.value.request) <= amount(each.value.limit), true)
    attribute     = each.value.request
    related       = { "the limit" = each.value.limit }
    error_message = "this ${each.value.kind} request is above its limit, ${each.value.limit}"
    help          = "lower the request, or raise the limit"
  }
}
