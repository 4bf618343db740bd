terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
}

variable "env" {
  default = "prod"
}

provider "aws" {
  region                      = "eu-west-1"
  access_key                  = "CANARY-fake-access-key"
  secret_key                  = "CANARY-fake-secret-key"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  skip_requesting_account_id  = true
  default_tags {
    tags = { owner = "platform", env = var.env, cost = 42, nothing = null }
  }
}

provider "aws" {
  alias                       = "east"
  region                      = "us-east-1"
  access_key                  = "CANARY-fake-access-key"
  secret_key                  = "CANARY-fake-secret-key"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  skip_requesting_account_id  = true
  default_tags {
    tags = { owner = "east", scanned = "no" }
  }
  ignore_tags {
    keys         = ["scanned"]
    key_prefixes = ["kubernetes.io/"]
  }
}

provider "aws" {
  alias                       = "bare"
  region                      = "eu-north-1"
  access_key                  = "CANARY-fake-access-key"
  secret_key                  = "CANARY-fake-secret-key"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  skip_requesting_account_id  = true
}

resource "aws_sqs_queue" "untagged" {
  delay_seconds    = "5"
  max_message_size = null
}

resource "aws_sqs_queue" "tagged" {
  tags = { env = "dev", backup = true, blank = "" }
}

resource "aws_sqs_queue" "null_tags" {
  tags = { owner = null, other = null }
}

resource "aws_sqs_queue" "reserved" {
  tags = { "aws:own" = "a" }
}

resource "aws_sqs_queue" "east" {
  provider = aws.east
  tags     = { "kubernetes.io/cluster" = "a", name = "b" }
}

resource "aws_sqs_queue" "bare" {
  provider = aws.bare
  tags     = { name = "b" }
}

resource "aws_sqs_queue" "sets_all" {
  tags_all = { written = "a" }
}

resource "aws_vpc_security_group_ingress_rule" "null_tags" {
  security_group_id = aws_security_group.blocks.id
  ip_protocol       = "-1"
  cidr_ipv4         = "10.0.0.0/8"
  tags              = { owner = null, other = null, name = "b" }
}

resource "aws_security_group" "blocks" {
  ingress {
    from_port   = "22"
    to_port     = 22
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
}

resource "aws_instance" "plain" {
  ami           = "ami-12345678"
  instance_type = "t3.micro"
}

resource "aws_instance" "disks" {
  ami           = "ami-12345678"
  instance_type = "t3.micro"
  root_block_device {
    volume_size = "20"
  }
  ebs_block_device {
    device_name = "/dev/sdb"
  }
  metadata_options {
    http_tokens = "required"
  }
}

resource "aws_db_instance" "plain" {
  instance_class = "db.t3.micro"
  engine         = "postgres"
}

resource "aws_ecr_repository" "plain" {
  name = "plain"
}

resource "aws_lambda_function" "plain" {
  function_name = "plain"
  role          = "arn:aws:iam::123456789012:role/plain"
  package_type  = "Image"
  image_uri     = "example.com/plain:1"
  environment {}
}

resource "aws_s3_bucket_lifecycle_configuration" "plain" {
  bucket = "plain"
  rule {
    id     = "old"
    status = "Enabled"
    filter {}
    expiration {
      days = 30
    }
  }
}

module "inherits" {
  source = "./inherits"
}

module "passed" {
  source    = "./passed"
  providers = { aws = aws.east, aws.second = aws.bare }
}

module "renamed" {
  source = "./renamed"
}

module "not_passed" {
  source    = "./inherits"
  providers = {}
}

module "empty" {
  source    = "./empty"
  providers = { aws = aws.east }
}

# The defaults of these follow another argument.
resource "aws_lb" "network" {
  load_balancer_type = "network"
  subnets            = ["subnet-0a1b2c3d"]
}

resource "aws_ecs_service" "daemon" {
  name                = "daemon"
  scheduling_strategy = "DAEMON"
}

resource "aws_s3_object" "without_default_tags" {
  bucket = "shop"
  key    = "a"
  override_provider {
    default_tags {
      tags = {}
    }
  }
}
