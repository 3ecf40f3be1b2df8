import { addDays, Calendar } from "../../../base/calendar.js";
import { groupBy } from "../../../base/collections.js";
import { type ConsolePage, get, redirect, type View } from "../../page.js";
import { Card, Empty, Heading } from "../../ui/parts.js";
import type { Visit } from "../../visit.js";
import { Attention } from "./attention.js";
import { FirstSteps } from "./first-steps.js";
import { MoneyCard } from "./money.js";
import { SourceCard } from "./sources.js";

const DAYS_SHOWN = 30;

async function homeView({ t, till, href, settings, now }: Visit): Promise<View> {
  const today = new Calendar(settings.locale.timezone).dateOf(now);
  const from = addDays(today, 1 - DAYS_SHOWN);
  const [{ attention, sources }, days] = await Promise.all([
    till.overview(),
    till.statement.days({ from, to: addDays(today, 1) }),
  ]);
  const currencies = [...groupBy(days.data, ({ currency }) => currency)];
  const isNew = currencies.length === 0 && sources.every(({ lastAccepted }) => !lastAccepted);
  const title = t("Home", "Главная");
  const body = (
    <>
      <Heading title={title} />
      <Attention needs={attention} />
      {isNew && <FirstSteps />}
      <div class="card-head part">
        <div>
          <h2>{t(`The last ${DAYS_SHOWN} days`, `Последние ${DAYS_SHOWN} дней`)}</h2>
          <p class="hint">
            {t(
              "In: payments. Out: refunds, chargebacks and the fees known so far.",
              "Приход — платежи. Расход — возвраты, чарджбэки и известные комиссии.",
            )}
          </p>
        </div>
        <a href={href("/statement", { from, last: today })}>{t("Open the statement", "Открыть выписку")}</a>
      </div>
      {currencies.map(([currency, ofCurrency]) => (
        <MoneyCard currency={currency} days={ofCurrency} />
      ))}
      {currencies.length === 0 && (
        <Card>
          <Empty>
            {t(
              "No money has moved. Each currency will have its chart here.",
              "Движения денег не было. Здесь появится график по каждой валюте.",
            )}
          </Empty>
        </Card>
      )}
      {sources.length > 0 && <h2 class="part">{t("Sources of webhooks", "Источники вебхуков")}</h2>}
      <div class="beside">
        {sources.map((source) => (
          <SourceCard of={source} />
        ))}
      </div>
    </>
  );
  return { title, section: "home", body };
}

export const homePages: ConsolePage[] = [
  get("/", "user", async (visit) => (visit.may("read") ? homeView(visit) : redirect(visit, "/orders"))),
];
