import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  // The content security policy allows no inlined font, and nothing is downloaded, so size matters little.
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 2000 },
  test: { environment: "jsdom", setupFiles: ["testing/setup.ts"] },
});
