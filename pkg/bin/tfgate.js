#!/usr/bin/env node
require("../lib/cli.cjs").main(process.argv.slice(2));
