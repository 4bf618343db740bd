dev: [t3.micro, t3.small]
prod: [t3.small, t3.medium, m7i.large]
