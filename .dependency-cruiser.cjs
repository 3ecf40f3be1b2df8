// Highest first. A folder may import from the rows below its own, and never from those above.
const layers = [
  ["cli", "runtime", "demo", "testing"],
  ["index.ts"],
  ["api", "console"],
  ["open-till.ts", "till-interface.ts", "options.ts", "start-up.ts", "assemble-core.ts"],
  ["erasure", "ops", "statement", "read-models", "refund-batches"],
  ["inbox", "refunds", "checkout", "corrections", "holds", "closing-receipts", "subscriptions"],
  ["operations"],
  ["reconcile", "effects", "books-identity", "receipts"],
  ["billing"],
  ["books"],
  ["providers", "cases", "access"],
  ["outbox"],
  ["jobs"],
  ["text"],
  ["store", "money", "http"],
  ["base"],
];

const within = (names) => `^src/(${names.map((name) => name.replace(".", "\\.")).join("|")})(/|$)`;

module.exports = {
  forbidden: [
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    { name: "resolvable", severity: "error", from: {}, to: { couldNotResolve: true, pathNot: "^cloudflare:" } },
    { name: "known-folder", severity: "error", from: {}, to: { path: "^src/", pathNot: within(layers.flat()) } },
    ...layers.slice(1).map((layer, index) => ({
      name: "imports-point-down",
      severity: "error",
      from: { path: within(layer) },
      to: { path: within(layers.slice(0, index + 1).flat()) },
    })),
    {
      name: "fakes-and-demos-stay-out-of-production",
      severity: "error",
      from: { pathNot: `${within(["testing", "demo"])}|^src/cli/commands/(demo|sandbox|rehearse)\\.ts$` },
      to: { path: within(["testing", "demo"]) },
    },
    { name: "testing-needs-no-demo", severity: "error", from: { path: "^src/testing/" }, to: { path: "^src/demo/" } },
    {
      // A fake that shared an adapter's logic would share its mistakes. It may use the entry point that any shop uses.
      name: "fakes-share-no-logic-with-adapters",
      severity: "error",
      from: { path: "^src/testing/fakes/" },
      to: { path: "^src/providers/[^/]+/", pathNot: "/index\\.ts$", dependencyTypesNot: ["type-only"] },
    },
    {
      name: "providers-have-no-database",
      severity: "error",
      from: { path: "^src/providers/" },
      to: { path: within(["store", "jobs", "outbox", "cases", "access"]) },
    },
    {
      name: "core-names-no-provider",
      severity: "error",
      from: { pathNot: within([...layers[0], "providers"]) },
      to: { path: "^src/providers/[^/]+/" },
    },
    {
      name: "core-runs-on-workers",
      severity: "error",
      from: {
        path: "^src/",
        pathNot: `${within(layers[0])}|^src/store/(sqlite|postgres)/(?!dialect)`,
      },
      to: { dependencyTypes: ["core"], pathNot: "^(node:)?(crypto|buffer|zlib|async_hooks)$" },
    },
    {
      name: "no-dev-dependency-in-source",
      severity: "error",
      from: { path: "^src/" },
      to: { dependencyTypes: ["npm-dev"], dependencyTypesNot: ["type-only", "npm-peer"] },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default", "types"] },
  },
};
