import { defineConfig } from "vitest/config";

/** Suites that reach the till only through the harness, and so run once for each backend. */
const PORTABLE = ["test/{behaviour,api}/**/*.test.ts"];

export default defineConfig({
  test: {
    testTimeout: 30_000,
    hookTimeout: 30_000,
    // Every test opens its own database, and loading the sources again for each file would take most of the run.
    isolate: false,
    projects: [
      { extends: true, test: { name: "sqlite", include: PORTABLE, provide: { backend: "sqlite" } } },
      {
        extends: true,
        test: { name: "node", include: ["test/**/*.test.ts"], exclude: PORTABLE, provide: { backend: "sqlite" } },
      },
    ],
  },
});
