let providerBytes = 0;
for (const name of readdirSync(join(npmPackage, "providers"))) {
  providerBytes += statSync(join(npmPackage, "providers", name)).size;
}
console.log(`The built-in providers take ${(providerBytes / 1e6).toFixed(2)} MB.`);
