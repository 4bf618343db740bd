input "most_destroyed" {
  type    = number
  default = 3
}

plan_policy "blast_radius" {
  enforce {
    condition     = attrs.objects_destroyed <= input.most_destroyed
    error_message = "the plan destroys ${attrs.objects_destroyed} objects, and the limit is ${input.most_destroyed}"
    help          = "apply the change in smaller steps"
  }
}
