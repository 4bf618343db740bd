terraform {
  required_providers {
    amazon = { source = "hashicorp/aws" }
  }
}

resource "aws_sqs_queue" "a" {
  provider = amazon
}
