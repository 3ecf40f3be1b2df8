import { BlockList, isIP } from "node:net";
import fc from "fast-check";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { systemHost } from "../../src/base/host.js";
import { parseDuration } from "../../src/base/time.js";
import { setUpChannels } from "../../src/effects/channel-setup.js";
import { standardHeaders, standardKey } from "../../src/http/standard-webhooks.js";
import { readServiceUrl } from "../../src/http/url.js";
import { readOptions } from "../../src/options.js";
import { readSecrets } from "../../src/providers/options.js";
import { readSettings } from "../../src/runtime/node/settings.js";
import { smtp } from "../../src/runtime/node/smtp.js";
import { readAddress } from "../../src/runtime/read-env.js";
import { SETTINGS } from "../cli/support.js";
import { CALLBACK_SECRET } from "../support/settings.js";
import { isDigits, junk, near, runs, settle, textOf } from "./support.js";

// Settings are only read here. Nothing is opened, and no address is called.

test("a duration is its count times its unit, and above zero", () => {
  const units = { ms: 1n, s: 1000n, m: 60_000n, h: 3_600_000n, d: 86_400_000n };
  const good = fc.tuple(textOf("0123456789", 1, 7), fc.constantFrom(...Object.keys(units)));
  fc.assert(
    fc.property(near(good.map((parts) => parts.join(""))), (text) => {
      const [ms = 0n] = Object.entries(units).flatMap(([unit, size]) => {
        const count = text.slice(0, -unit.length);
        return text.endsWith(unit) && isDigits(count) && count.length <= 6 ? [BigInt(count) * size] : [];
      });
      expect(parseDuration(text)).toBe(ms > 0n ? Number(ms) : null);
    }),
    runs(2000),
  );
});

test("points rates name each currency once, and keep their digits", () => {
  const rates = fc.tuple(fc.nat(999), textOf("0159", 0, 10)).map(([units, part]) => `${units}${part && "."}${part}`);
  const pair = fc.tuple(
    fc.constantFrom("USD", " rub ", "Jpy", "ZZZ", "US"),
    near(rates).filter((rate) => !rate.includes(",")),
  );
  const audience = { mode: "test", shop: "acme", lang: "en", timezone: "UTC" } as const;
  fc.assert(
    fc.property(fc.array(pair, { minLength: 1, maxLength: 3 }), (pairs) => {
      const expected = Object.fromEntries(pairs.map(([code, rate]) => [code.trim().toUpperCase(), rate.trim()]));
      const sound = Object.entries(expected).filter(([code, rate]) => {
        const parts = rate.split(".");
        return (
          ["USD", "RUB", "JPY"].includes(code) &&
          parts.length <= 2 &&
          parts.every((part) => isDigits(part) && part.length <= 9)
        );
      });
      const pointsRate = pairs.map((one) => one.join("=")).join(",");
      expect(settle(() => setUpChannels({ pointsRate }, systemHost, audience).pointsRates)).toEqual(
        sound.length === pairs.length ? expected : { refused: "pointsRate" },
      );
    }),
    runs(1000),
  );
});

test("a service's URL has no credentials, and is https or on loopback", () => {
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  const hosts = [
    "localhost",
    "127.0.0.1",
    "127.1",
    "[::1]",
    "shop.example",
    "localhost.example",
    "127.0.0.1.example",
    "192.0.2.1",
  ];
  const urls = fc.tuple(
    fc.constantFrom("http://", "https://", "HTTP://", "ftp://"),
    fc.constantFrom("", "", "", "localhost@", ":pw@"),
    fc.constantFrom(...hosts),
    fc.constantFrom("", ":8080/v1", "/@localhost", "#@127.0.0.1"),
  );
  fc.assert(
    fc.property(near(urls.map((parts) => parts.join(""))), (text) => {
      const url = URL.canParse(text) ? new URL(text) : undefined;
      const host = url?.hostname ?? "";
      const local = isIP(host) === 4 ? loopback.check(host) : ["localhost", "[::1]"].includes(host);
      const safe =
        url && url.username + url.password === "" && (url.protocol === "https:" || (url.protocol === "http:" && local));
      expect(settle(() => readServiceUrl("apiUrl", text).href)).toEqual(safe ? url.href : { refused: "apiUrl" });
    }),
    runs(2000),
  );
});

test("an SMTP password survives its percent-encoding", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", minLength: 1 }), (password) => {
      expect(smtp(`smtp://till:${encodeURIComponent(password)}@127.0.0.1:9`).secrets).toContain(password);
    }),
    runs(),
  );
});

test("a port is a number up to 65535", () => {
  fc.assert(
    fc.property(near(fc.oneof(fc.nat(70_000), fc.constantFrom(65_535, 65_536)).map(String)), (given) => {
      const text = given.trim();
      const fits = isDigits(text) && text.length <= 5 && BigInt(text) < 2n ** 16n;
      expect(settle(() => readAddress({ TILLBOOK_PORT: given }).port)).toEqual(
        fits ? Number(text) : { refused: "TILLBOOK_PORT" },
      );
    }),
    runs(),
  );
});

test("a list of secrets never yields an empty one", () => {
  const entries = fc.array(fc.tuple(textOf(" \n\t", 0, 2), textOf("ab=+", 0, 4)), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(entries, (list) => {
      const secrets = list.map(([, secret]) => secret);
      const text = list.map(([space, secret]) => space + secret + space).join(",");
      expect(settle(() => readSecrets("secret", text))).toEqual(secrets.includes("") ? { refused: "secret" } : secrets);
    }),
    runs(),
  );
});

test("a Standard Webhooks secret signs as the official library does with it", () => {
  const keys = fc.uint8Array({ minLength: 16, maxLength: 40 }).map((key) => Buffer.from(key).toString("base64"));
  fc.assert(
    fc.property(keys, (encoded) => {
      const key = standardKey(`whsec_${encoded}`) ?? new Uint8Array();
      expect(standardHeaders(key, "id", 0, "{}")["webhook-signature"]).toBe(
        new Webhook(`whsec_${encoded}`).sign("id", new Date(0), "{}"),
      );
    }),
    runs(),
  );
});

const EVERYTHING = {
  ...SETTINGS,
  TILLBOOK_HOST: "127.0.0.1",
  TILLBOOK_DATABASE: "shop.db",
  TILLBOOK_JOURNAL: "journal.jsonl",
  TILLBOOK_SWEEP_EVERY: "15m",
  TILLBOOK_REFUND_EXPIRY: "24h",
  TILLBOOK_BODY_RETENTION: "90d",
  TILLBOOK_RECEIPT_RETENTION: "365d",
  TILLBOOK_CALLBACK_URL: "https://shop.example/notices",
  TILLBOOK_CALLBACK_SECRET: CALLBACK_SECRET,
  TILLBOOK_POINTS_RATE: "USD=1,RUB=0.05",
  TILLBOOK_POINTS_URL: "https://shop.example/points",
  TILLBOOK_SMTP_URL: "smtp://till:p%40ss@mail.example:587?requireTLS=true",
  TILLBOOK_EMAIL_FROM: "Shop <till@shop.example>",
  TILLBOOK_EMAIL_TO: "anna@shop.example,boris@shop.example",
  TILLBOOK_LANG: "ru",
  TILLBOOK_TIMEZONE: "Europe/Moscow",
  TELEGRAM_BOT_TOKEN: "123456:token-of-the-suite",
  TELEGRAM_CHAT_ID: "-100",
  TELEGRAM_API_URL: "http://127.0.0.1:9",
  STRIPE_WEBHOOK_SECRET: "whsec_one,whsec_two",
  STRIPE_SECRET_KEY: "sk_test_keyOfTheSuite",
  STRIPE_API_URL: "http://127.0.0.1:9",
  STRIPE_ORDER_KEY: "order_id",
  STRIPE_CUSTOMER_KEY: "user_id",
  STRIPE_READS_PER_SECOND: "15",
};

test.each(Object.entries(EVERYTHING))("any %s starts, or is refused by name and unquoted", (name, good) => {
  const start = (value: string) => readOptions(readSettings({ ...EVERYTHING, [name]: value }).options, systemHost);
  expect(start(` ${good}\n`)).toMatchObject({
    mode: "test",
    shop: "acme",
    sweepEvery: 900_000,
    refundExpiry: 86_400_000,
  });
  expect(() => start(" ")).toThrow(`${name} is empty`);
  fc.assert(
    fc.property(
      fc.oneof(
        near(fc.constant(good)),
        junk.map((text) => `${text}-canary`),
      ),
      (value) => {
        try {
          start(value);
        } catch (error) {
          expect(error).toMatchObject({ name: "SettingsError", option: name });
          expect(String(error)).not.toContain("canary");
        }
      },
    ),
    runs(30),
  );
});
