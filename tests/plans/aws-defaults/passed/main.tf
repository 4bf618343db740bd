terraform {
  required_providers {
    aws = { source = "hashicorp/aws", configuration_aliases = [aws.second] }
  }
}

resource "aws_sqs_queue" "second" {
  provider = aws.second
  tags     = { name = "c" }
}

module "inherits" {
  source = "../inherits"
}
