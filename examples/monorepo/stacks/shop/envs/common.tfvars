owner = "retail"
