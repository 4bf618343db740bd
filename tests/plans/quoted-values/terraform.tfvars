port = 22
