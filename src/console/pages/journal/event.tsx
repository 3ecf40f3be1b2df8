import type { Child } from "hono/jsx";
import { isId } from "../../../base/input.js";
import type { WholeEvent } from "../../../inbox/events.js";
import { VERDICT_STATUS, VERDICTS } from "../../../inbox/verdict.js";
import { type ConsolePage, get, post, redirect, type View } from "../../page.js";
import { Form } from "../../ui/fields.js";
import { Banner, Card, Facts, Heading } from "../../ui/parts.js";
import { State, VERDICT_NAMES, word } from "../../ui/states.js";
import { PAGE_SIZE, Pager } from "../../ui/table.js";
import { countText, OrderLink, Time } from "../../ui/values.js";
import { useVisit, type Visit, withQuery } from "../../visit.js";
import { problem } from "../problems.js";
import { Lines } from "./lines.js";
import { VERDICT_MEANINGS } from "./verdicts.js";

const MOST_CHARACTERS_SHOWN = 20_000;

async function eventView(visit: Visit, refusal?: Child): Promise<View> {
  const { t, till } = visit;
  const { source, id, after } = visit.query;
  if (!isId(source) || !isId(id)) return problem(visit, "not_found");
  const [event, deliveries] = await Promise.all([
    till.events.get(source, id),
    till.journal.list({ source, eventId: id, after, limit: PAGE_SIZE }),
  ]);
  if (!event && deliveries.data.length === 0) return problem(visit, "not_found");
  const body = (
    <>
      <Heading
        title={id}
        aside={event && <State of={VERDICT_NAMES} is={event.verdict} />}
        up={{ path: "/journal", label: t("Journal", "Журнал") }}
      />
      {refusal ?? <Replayed />}
      {event ? (
        <div class="beside">
          <EventFacts event={event} />
          <Replay event={event} />
        </div>
      ) : (
        <Banner tone="info" title={t("This event was not stored", "Это событие не сохранено")}>
          {t(
            "Its deliveries were refused, unsigned or only a question, so nothing but an id is known.",
            "Его вебхуки были отклонены, не подписаны или содержали только вопрос, поэтому известен лишь ID.",
          )}
        </Banner>
      )}
      <Card title={t("Deliveries", "Вебхуки")}>
        <Lines
          lines={deliveries.data}
          ofOneEvent
          empty={t("The journal has no delivery of this event.", "В журнале нет вебхуков с этим событием.")}
        />
        <Pager next={deliveries.next} />
      </Card>
      {event && <RawBody text={event.body} />}
    </>
  );
  return { title: id, section: "journal", body, status: refusal ? 409 : 200 };
}

function EventFacts({ event }: { event: WholeEvent }) {
  const { t } = useVisit();
  return (
    <Card title={t("Event", "Событие")}>
      <Facts
        items={[
          [t("Type", "Тип"), event.type !== "" && <code>{event.type}</code>],
          [t("Source", "Источник"), event.source],
          [t("Received", "Получено"), <Time at={event.at} style="second" />],
          [t("Order", "Заказ"), event.orderId && <OrderLink id={event.orderId} />],
          [t("Handling", "Обработка"), event.done ? t("Finished", "Завершена") : t("Not finished", "Не завершена")],
        ]}
      />
    </Card>
  );
}

function Replay({ event: { source, id, body } }: { event: WholeEvent }) {
  const { t, may, settings } = useVisit();
  if (!may("reconcile") || body === null || !settings.sources.has(source)) return null;
  return (
    <Card title={t("Replay", "Повторная обработка")}>
      <p class="muted">
        {t(
          "Judges the stored body again under today's settings. Nothing is ever booked twice.",
          "Сохранённое событие разбирается заново с нынешними настройками. Дважды ничего не учитывается.",
        )}
      </p>
      <Form action={withQuery("/event", { source, id })}>
        <button type="submit">{t("Replay the event", "Обработать заново")}</button>
      </Form>
    </Card>
  );
}

function Replayed() {
  const visit = useVisit();
  const verdict = VERDICTS.find((one) => one === visit.query.done);
  if (!verdict) return null;
  const title = `${visit.t("Replayed", "Обработано заново")}: ${word(visit, VERDICT_NAMES, verdict)}`;
  // The meanings of these two speak of the provider's retry, which a replay does not have.
  const isUnfinished = verdict === "busy" || verdict === "store_unavailable";
  return (
    <Banner tone={VERDICT_STATUS[verdict] === 200 ? "good" : "warning"} title={title}>
      {isUnfinished
        ? visit.t("Try again in a moment.", "Повторите чуть позже.")
        : word(visit, VERDICT_MEANINGS, verdict)}
    </Banner>
  );
}

function RawBody({ text }: { text: string | null }) {
  const { t, lang } = useVisit();
  const cut = (text?.length ?? 0) - MOST_CHARACTERS_SHOWN;
  const more = countText(lang, cut, ["character", "characters"], ["символ", "символа", "символов"]);
  return (
    <Card title={t("Raw body", "Исходное тело")}>
      {text === null ? (
        <p class="muted">
          {t(
            "The body has been dropped, so the event cannot be replayed. What it booked stays.",
            "Тело удалено, поэтому обработать событие заново нельзя. Всё учтённое сохранилось.",
          )}
        </p>
      ) : (
        <pre>{text.slice(0, MOST_CHARACTERS_SHOWN).toWellFormed()}</pre>
      )}
      {cut > 0 && (
        <p class="hint">
          {t(`Cut by ${more}. The API has the whole body.`, `Сокращено на ${more}. Целиком тело доступно через API.`)}
        </p>
      )}
    </Card>
  );
}

export const eventPages: ConsolePage[] = [
  get("/event", "read", (visit) => eventView(visit)),

  post("/event", "reconcile", async (visit, { by }) => {
    const { t, till } = visit;
    const { source = "", id = "" } = visit.query;
    const result = await till.events.replay(source, id, by);
    if (result.ok) return redirect(visit, "/event", { source, id, done: result.verdict });
    const cause = {
      body_dropped: t("Its body has been dropped.", "Его тело уже удалено."),
      not_found: t("Its source is no longer set up.", "Его источник больше не настроен."),
    }[result.code];
    return eventView(
      visit,
      <Banner tone="bad" title={t("The event was not replayed", "Событие не обработано")}>
        {cause}
      </Banner>,
    );
  }),
];
