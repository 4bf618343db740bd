// A module whose one fault only the built-in knowledge of its provider can find.

export const MISSPELT_MODULE = `terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "6.46.0" }
  }
}

resource "aws_s3_bucket" "logs" {
  force_destory = true
}
`;

/** Its finding says this. */
export const MISSPELT_MESSAGE = /no argument "force_destory"/;

/** The file of providers/ that it needs. */
export const AWS_FILE = "hashicorp.aws.provider";
