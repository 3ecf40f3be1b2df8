import type { Child, PropsWithChildren } from "hono/jsx";
import { ASSETS } from "../../../console/ui/assets.js";
import { Badge, Banner, Head } from "../../../console/ui/index.js";
import { CATALOGUES } from "../../../text/catalogue.js";
import { LANGUAGES } from "../../../text/locale.js";
import type { ShopContext } from "./dependencies.js";

interface Page {
  title: string;
  narrow?: boolean;
  /** Replaces the shop's name and links, on the provider's page. */
  brand?: string;
}

export function Document({
  lang,
  title,
  kind,
  children,
}: PropsWithChildren<Record<"lang" | "title" | "kind", string>>) {
  return (
    <html lang={lang}>
      <Head title={title} styles="/shop/styles.css" icon={`/console${ASSETS.icon.path}`} />
      <body class={kind}>{children}</body>
    </html>
  );
}

export function renderPage(context: ShopContext, { title, narrow, brand }: Page, body: Child): Response {
  const { lang, t } = context.var.i18n;
  const links = {
    "/shop": t.shop.title,
    "/shop/club": t.club.tab,
    "/shop/faults": t.faults.title,
    "/console": t.shop.console,
  };
  const here = context.req.method === "GET" ? "" : "/shop";
  const page = (
    <Document lang={lang} title={title} kind="shop">
      <header class="shop-top">
        <div>
          <div class="brand">
            <h2>{brand ?? t.shop.name}</h2>
            <Badge tone="warning">{t.shop.sandbox}</Badge>
          </div>
          {!brand && (
            <nav class="tabs" aria-label={t.layout.sections}>
              {Object.entries(links).map(([href, name]) => (
                <a href={href} aria-current={href === context.req.path ? "page" : undefined}>
                  {name}
                </a>
              ))}
            </nav>
          )}
        </div>
      </header>
      <main class={narrow ? "narrow" : undefined}>{body}</main>
      <footer>
        <span>{t.shop.footer}</span>
        {LANGUAGES.filter((other) => other !== lang).map((other) => (
          <a href={`${here}?lang=${other}`} lang={other}>
            {CATALOGUES[other].layout.languageName}
          </a>
        ))}
      </footer>
    </Document>
  );
  return context.html(`<!doctype html>${page}`);
}

export function renderError(context: ShopContext, status: 400 | 404 | 409, title: string, detail?: string): Response {
  const { t } = context.var.i18n;
  context.status(status);
  return renderPage(
    context,
    { title, narrow: true },
    <>
      <h1>{title}</h1>
      {detail && <Banner tone="warning">{detail}</Banner>}
      <a href="/shop">{t.shop.back}</a>
    </>,
  );
}

export function PageIntro({ title, children }: PropsWithChildren<{ title: string }>) {
  return (
    <div class="heading">
      <div>
        <h1>{title}</h1>
        <p class="muted">{children}</p>
      </div>
    </div>
  );
}

export function orderPath(id: string): string {
  return `/shop/orders/${encodeURIComponent(id)}`;
}
