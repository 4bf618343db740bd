import { defineConfig } from "vite";

export default defineConfig({
  // Relative, so that the site works under any path.
  base: "./",
  build: {
    // Older targets rewrite light-dark() in a way that the theme switch cannot reach.
    target: ["chrome123", "firefox128", "safari17.5"],
    // The page may ask for nothing once it has loaded: one script, with the fonts inside the style sheet.
    assetsInlineLimit: (file) => file.endsWith(".woff2"),
    chunkSizeWarningLimit: 1000,
    modulePreload: false,
  },
  preview: { host: "127.0.0.1" },
});
