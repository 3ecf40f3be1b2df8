import { checked, isId } from "../../../base/input.js";
import { journalQuerySchema } from "../../../inbox/journal.js";
import { type ConsolePage, get, type View } from "../../page.js";
import { Field, Filters, Select } from "../../ui/fields.js";
import { Card, Heading } from "../../ui/parts.js";
import { choicesOf, VERDICT_NAMES } from "../../ui/states.js";
import { PAGE_SIZE, Pager } from "../../ui/table.js";
import type { Visit } from "../../visit.js";
import { eventPages } from "./event.js";
import { Lines } from "./lines.js";

async function journalView(visit: Visit): Promise<View> {
  const { t, till, settings } = visit;
  const { source, verdict, after } = visit.query;
  const eventId = visit.query.eventId?.trim() || undefined;
  const error = eventId && !isId(eventId) ? t("No event can have this id.", "Такого ID у события быть не может.") : "";
  const page = error
    ? null
    : await till.journal.list(checked(journalQuerySchema, { source, verdict, eventId, after, limit: PAGE_SIZE }));
  const sources = new Set([...settings.sources.keys(), ...(source ? [source] : [])]);
  const empty =
    source || verdict || eventId
      ? t("No delivery fits these filters.", "Под эти условия не подходит ни один вебхук.")
      : t("Each webhook that a provider sends appears here.", "Здесь появится каждый вебхук от провайдера.");
  const further = t(
    "None among these deliveries. Older ones are on the next page.",
    "Среди этих вебхуков таких нет. Более ранние — дальше.",
  );
  const title = t("Journal", "Журнал");
  const body = (
    <>
      <Heading
        title={title}
        lead={t("Webhook deliveries and what became of them.", "Полученные вебхуки и что с ними стало.")}
      />
      <Filters>
        <Select
          name="source"
          label={t("Source", "Источник")}
          value={source}
          choices={[["", t("All", "Все")], ...[...sources].map((name): [string, string] => [name, name])]}
        />
        <Select
          name="verdict"
          label={t("Verdict", "Итог")}
          value={verdict}
          choices={[["", t("All", "Все")], ...choicesOf(visit, VERDICT_NAMES)]}
        />
        <Field name="eventId" label={t("Event id", "ID события")} value={eventId} error={error} />
      </Filters>
      {page && (
        <Card>
          <Lines lines={page.data} empty={page.next ? further : empty} />
          <Pager next={page.next} />
        </Card>
      )}
    </>
  );
  return { title, section: "journal", body, status: error ? 400 : 200 };
}

export const journalPages: ConsolePage[] = [get("/journal", "read", journalView), ...eventPages];
