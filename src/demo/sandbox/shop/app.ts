import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { getCookie, setCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import { secureHeaders } from "hono/secure-headers";
import { BASE_STYLES } from "../../../console/ui/styles.js";
import { LANGUAGES } from "../../../text/locale.js";
import { SHOP_CATALOGUES } from "../text/index.js";
import { addClubPage } from "./club-page.js";
import type { ShopDependencies, ShopEnv } from "./dependencies.js";
import { addFaultsPanel } from "./faults-page.js";
import { renderError } from "./layout.js";
import { addJournal } from "./live-journal.js";
import { addOrderPages } from "./order-page.js";
import { addPaymentPage } from "./payment-page.js";
import { addStorefront } from "./storefront.js";
import { SHOP_STYLES } from "./styles.js";

const LOOPBACK_NAMES = ["127.0.0.1", "localhost"];
const MAX_FORM_BYTES = 4096;
const SELF = ["'self'"];

/** Serves `/` and `/shop`, and leaves every other path to tillbook. */
export function withShop(deps: ShopDependencies): ShopDependencies["till"]["fetch"] {
  const shop = new Hono<ShopEnv>({ strict: false });
  // The shop has no sign-in, so a site that points its own name at loopback must get nothing from it.
  shop.use(async (context, next) =>
    LOOPBACK_NAMES.includes(new URL(context.req.url).hostname)
      ? next()
      : context.text("The sandbox's shop answers only to 127.0.0.1 and localhost.", 421),
  );
  shop.use(
    csrf(),
    bodyLimit({ maxSize: MAX_FORM_BYTES }),
    secureHeaders({
      contentSecurityPolicy: {
        defaultSrc: ["'none'"],
        styleSrc: SELF,
        imgSrc: SELF,
        frameSrc: SELF,
        frameAncestors: SELF,
      },
      referrerPolicy: "same-origin",
      strictTransportSecurity: false,
    }),
  );
  shop.use((context, next) => {
    const chosen = LANGUAGES.find((one) => one === context.req.query("lang"));
    if (chosen) setCookie(context, "shop_lang", chosen, { path: "/shop", httpOnly: true, sameSite: "Lax" });
    const lang = chosen ?? LANGUAGES.find((one) => one === getCookie(context, "shop_lang")) ?? deps.lang;
    context.set("i18n", { lang, t: SHOP_CATALOGUES[lang] });
    context.header("cache-control", "no-store");
    return next();
  });
  shop.get("/", (context) => context.redirect("/shop"));
  shop.get("/shop/styles.css", (context) =>
    context.body(BASE_STYLES + SHOP_STYLES, 200, {
      "content-type": "text/css; charset=utf-8",
      "cache-control": "max-age=600",
    }),
  );
  for (const add of [addStorefront, addPaymentPage, addOrderPages, addClubPage, addFaultsPanel, addJournal])
    add(shop, deps);
  shop.notFound((context) => renderError(context, 404, context.var.i18n.t.shop.notFound));

  return async (request, peer) =>
    /^\/(shop(\/|$)|$)/.test(new URL(request.url).pathname) ? shop.fetch(request) : deps.till.fetch(request, peer);
}
