# Each value is written in another type than the provider's.

provider "aws" {
  region                      = "eu-west-1"
  access_key                  = "CANARY-access"
  secret_key                  = "CANARY-secret"
  max_retries                 = "3"
  skip_credentials_validation = "true"
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}

variable "port" {
  type = number
}

resource "aws_ebs_volume" "a" {
  availability_zone    = "eu-west-1a"
  encrypted            = "true"
  final_snapshot       = "1"
  multi_attach_enabled = "0"
  size                 = "1e2"
  tags                 = { backed_up = true, copies = 2.0, code = "007" }
}

resource "aws_security_group" "a" {
  name = "a"

  ingress {
    protocol  = 6
    from_port = "0443"
    to_port   = "443"
    self      = "true"
  }
}

resource "aws_vpc_security_group_ingress_rule" "a" {
  security_group_id = aws_security_group.a.id
  ip_protocol       = -1
  cidr_ipv4         = "10.0.0.0/8"
}

resource "aws_lb_listener_rule" "a" {
  listener_arn = "arn:aws:elasticloadbalancing:eu-west-1:123456789012:listener/app/a/1/2"
  priority     = "+10"

  action {
    type = "fixed-response"
    fixed_response {
      content_type = "text/plain"
      status_code  = 404
    }
  }

  condition {
    path_pattern {
      values = [1, "a"]
    }
  }
}

resource "terraform_data" "a" {
  input = { flag = "true", port = var.port }
}
