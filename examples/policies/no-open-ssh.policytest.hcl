policytest {
  targets = ["no-open-ssh.policy.hcl"]
}

resource "aws_security_group" "ssh_from_the_office" {
  attrs = {
    ingress = [
      { protocol = "tcp", from_port = 22, to_port = 22, cidr_blocks = ["10.0.0.0/8"] },
      { protocol = "tcp", from_port = 443, to_port = 443, cidr_blocks = ["0.0.0.0/0"] },
    ]
  }
}

resource "aws_security_group" "every_protocol" {
  expect_failure = true
  attrs          = { ingress = [{ protocol = "-1", from_port = 0, to_port = 0, ipv6_cidr_blocks = ["::/0"] }] }
}

resource "aws_security_group_rule" "port_range" {
  expect_failure = true
  attrs          = { type = "ingress", protocol = "tcp", from_port = 0, to_port = 1024, cidr_blocks = ["0.0.0.0/0"] }
}

resource "aws_vpc_security_group_ingress_rule" "open" {
  expect_failure = true
  attrs          = { ip_protocol = "tcp", from_port = 22, to_port = 22, cidr_ipv4 = "0.0.0.0/0", cidr_ipv6 = null }
}

resource "aws_vpc_security_group_ingress_rule" "range_from_elsewhere" {
  expect_undecided = true
  attrs            = { ip_protocol = "tcp", from_port = 22, to_port = 22, cidr_ipv4 = unknown() }
}
