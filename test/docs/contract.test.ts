import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CASE_KINDS } from "../../src/cases/trouble.js";
import { createProgram } from "../../src/cli/program.js";
import { NOTICE_TYPES } from "../../src/outbox/notice.js";
import { readSettings } from "../../src/runtime/settings.js";
import { readDocument } from "../api/document.js";
import { SETTINGS } from "../cli/support.js";
import { openShop } from "../support/shop.js";

// The public contract lies beside the repository, as the providers' published data does.
const CONTRACT = new URL("../../../shared/contract.md", import.meta.url);

function manual(page: string): string {
  return readFileSync(new URL(`../../docs/${page}.md`, import.meta.url), "utf8");
}

function between(from: string, to: string): string {
  const [, rest = ""] = readFileSync(CONTRACT, "utf8").split(from);
  return rest.split(to)[0] ?? "";
}

/** What stands between backticks. Finding nothing fails, so that a reworded page cannot pass unread. */
function quoted(text: string): string[] {
  const found = [...text.matchAll(/`([^`\n]+)`/g)].map(([, code = ""]) => code);
  expect(found).not.toEqual([]);
  return found;
}

function firstColumn(text: string): string[] {
  return quoted((text.match(/^\| .+? \|/gm) ?? []).join(""));
}

function lacking(wanted: string[], has: (name: string) => boolean): string[] {
  return wanted.filter((name) => !has(name));
}

/** Without queries. `…/cancel` replaces the last step of the route before it. */
function routes(codes: string[]): string[] {
  const found: string[] = [];
  for (const code of codes) {
    if (code.startsWith("…/")) found.push((found.at(-1) ?? "").replace(/\/[^/]+$/, code.slice(1)));
    else if (/^[A-Z]+ \//.test(code)) found.push(code.replace(/\?.*/, ""));
  }
  return found;
}

/** A setting that is read refuses an empty value by name; one that is not read is ignored. */
function isRead(name: string): boolean {
  try {
    readSettings({ ...SETTINGS, TILLBOOK_PORT: undefined, [name]: "" });
    return false;
  } catch (error) {
    return String(error).includes(`${name} is empty`);
  }
}

describe.skipIf(!existsSync(CONTRACT))("the product and the manual have the contract's", () => {
  test("commands", () => {
    const section = between("## Commands", "\n## ");
    const nested = quoted(section).filter((code) => code.startsWith("orders "));
    const wanted = [...firstColumn(section), ...nested].map((usage) => usage.replace(/ [^a-z].*/, ""));
    const commands = createProgram().commands.flatMap((command) => [
      command.name(),
      ...command.commands.map((child) => `${command.name()} ${child.name()}`),
    ]);
    const documented = [
      ...firstColumn(manual("commands")),
      ...quoted(
        manual("commands")
          .match(/^## .*/gm)
          ?.join() ?? "",
      ),
    ];
    expect(lacking(wanted, (name) => commands.includes(name))).toEqual([]);
    expect(lacking(wanted, (name) => documented.some((usage) => `${usage} `.startsWith(`${name} `)))).toEqual([]);
  });

  test("settings", () => {
    const names = quoted(between("## Settings", "\n## ")).filter((code) => /^[A-Z]+(_[A-Z]+)+$/.test(code));
    const ofOtherSources = ["YOOKASSA", "CLOUDPAYMENTS", "PAYPAL"].flatMap((source) => [
      `${source}_API_URL`,
      `${source}_ORDER_KEY`,
    ]);
    const wanted = [...names, ...ofOtherSources];
    expect(lacking(wanted, isRead)).toEqual([]);
    expect(firstColumn(manual("settings"))).toEqual(expect.arrayContaining(wanted));
  });

  test("routes", async () => {
    const named = routes(quoted(between("## Webhooks", "### An order")));
    const ofUsers = named.filter((route) => route.includes("/keys")).map((route) => route.replace("/keys", "/users"));
    const wanted = [...named, ...ofUsers];
    const { operations } = await readDocument(await openShop());
    // The document has just been served, whether or not it lists itself.
    const served = ["GET /openapi.json", ...operations.map(({ method, path }) => `${method} ${path}`)];
    const documented = routes(firstColumn(manual("api")));
    expect(named).toContain("POST /v1/refunds/{id}/abandon");
    expect(lacking(wanted, (route) => served.includes(route))).toEqual([]);
    expect(lacking(wanted, (route) => documented.includes(route))).toEqual([]);
  });

  test("notices", () => {
    const wanted = quoted(between("**Notices.**", "\n\n")).filter((code) => code.includes("."));
    expect(NOTICE_TYPES).toEqual(expect.arrayContaining(wanted));
    expect(firstColumn(manual("books"))).toEqual(expect.arrayContaining(wanted));
  });

  test("case kinds", () => {
    const wanted = quoted(between("**Case kinds.**", "\n\n"));
    expect(CASE_KINDS).toEqual(expect.arrayContaining(wanted));
    expect(firstColumn(manual("cases"))).toEqual(expect.arrayContaining(wanted));
  });
});
