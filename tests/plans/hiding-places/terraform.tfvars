access_key    = "CANARY-access"
db_password   = "CANARY \"it's\" <a&b> é/+"
pin           = "CANARY-new-pin"
by_secret_key = { CANARY-map-key = "CANARY-map-value" }
settings      = { smtp = { passwords = { ann = "CANARY-in-plural" } }, private_key_pem = "CANARY-in-form" }
