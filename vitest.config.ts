import { availableParallelism } from "node:os";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { builtSources } from "./test/support/built-sources.js";
import { HAS_POSTGRES } from "./test/support/postgres-available.js";
import { SlowestFirst } from "./test/support/slowest-first.js";

/** Suites that reach the till only through the harness, and so run once for each backend. */
const PORTABLE = ["test/{behaviour,api}/**/*.test.ts"];

/** Volumes, floods and long waits, kept apart so that `npm test` stays quick: `npm run test:long`. */
const LONG = [
  "test/library/reconcile-{scale,rate-limit}.test.ts",
  "test/limits/{uploads,flood,outbound-calls}.test.ts",
  "test/cli/{backup,reconcile}.test.ts",
];

const onNode = { provide: { backend: "sqlite" }, globalSetup: "test/support/cli-bundle.ts" } as const;

function project(name: string, options: TestProjectInlineConfiguration["test"]): TestProjectInlineConfiguration {
  // Only for a run that has just built dist/, as CI's has.
  const usesBuild = process.env.TILLBOOK_TEST_BUILT && !options?.include;
  return {
    plugins: usesBuild ? [builtSources()] : [],
    test: {
      name,
      include: PORTABLE,
      testTimeout: 90_000,
      hookTimeout: 60_000,
      execArgv: ["--max-semi-space-size=64"],
      // Every test opens its own database, and loading the sources again for each file would take most of the run.
      isolate: false,
      setupFiles: "test/support/end-async-contexts.ts",
      // The projects then share one compiled copy of the sources. Only CI starts each run with an empty cache.
      experimental: { fsModuleCache: Boolean(process.env.CI) },
      ...options,
    },
  };
}

const postgres = project("postgres", {
  provide: { backend: "postgres" },
  globalSetup: "test/support/postgres-setup.ts",
});

export default defineConfig({
  test: {
    // Many tests wait for a timer or another process, so one more worker than cores keeps them busy.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    sequence: { sequencer: SlowestFirst },
    globalSetup: "test/support/report-skipped-suites.ts",
    projects: [
      project("sqlite", { provide: { backend: "sqlite" } }),
      ...(HAS_POSTGRES ? [postgres] : []),
      project("workerd", { provide: { backend: "workerd" }, globalSetup: "test/support/workerd/setup.ts" }),
      project("node", { ...onNode, include: ["test/**/*.test.ts"], exclude: [...PORTABLE, ...LONG] }),
      project("long", { ...onNode, include: LONG }),
    ],
  },
});
