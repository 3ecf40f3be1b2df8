import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Plugin } from "vitest/config";

const SOURCES = fileURLToPath(new URL("../../src/", import.meta.url));
const BUILT = fileURLToPath(new URL("../../dist/", import.meta.url));

const literally = (text: string): string => text.replace(/[^\w/]/g, "\\$&");

/** Gives a test that imports from src/ the same module from dist/, which Node loads without vitest's slower wrappers. */
export function builtSources(): Plugin {
  return {
    name: "tillbook:built-sources",
    enforce: "pre",
    config: () => ({ test: { server: { deps: { external: [new RegExp(`^${literally(BUILT)}`)] } } } }),
    resolveId(id, importer) {
      const path = importer && id.startsWith(".") ? resolve(dirname(importer), id) : "";
      return path.startsWith(SOURCES) ? join(BUILT, relative(SOURCES, path)) : null;
    },
  };
}
