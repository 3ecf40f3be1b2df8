import type { JournalLine } from "../../../inbox/journal.js";
import { State, VERDICT_NAMES, word } from "../../ui/states.js";
import { Table } from "../../ui/table.js";
import { Time } from "../../ui/values.js";
import { useVisit } from "../../visit.js";
import { VERDICT_MEANINGS } from "./verdicts.js";

interface Props {
  lines: JournalLine[];
  empty: string;
  /** On an event's own page, its id and source go without saying. */
  ofOneEvent?: boolean;
}

export function Lines({ lines, empty, ofOneEvent = false }: Props) {
  const visit = useVisit();
  const { t, href } = visit;
  return (
    <Table
      items={lines}
      empty={empty}
      columns={[
        { label: t("Time", "Время"), cell: ({ at }) => <Time at={at} style="second" /> },
        !ofOneEvent && { label: t("Source", "Источник"), cell: ({ source }) => source },
        !ofOneEvent && {
          label: t("Event", "Событие"),
          kind: "text",
          cell: ({ source, eventId: id }) =>
            id !== "" && (
              <a class="id event" href={href("/event", { source, id })}>
                {id}
              </a>
            ),
        },
        { label: t("Verdict", "Итог"), cell: ({ verdict }) => <State of={VERDICT_NAMES} is={verdict} /> },
        {
          label: t("Meaning", "Что это значит"),
          kind: "text",
          cell: ({ verdict }) => <span class="muted">{word(visit, VERDICT_MEANINGS, verdict)}</span>,
        },
        { label: t("Answer", "Ответ"), kind: "number", cell: ({ status }) => status },
      ]}
    />
  );
}
