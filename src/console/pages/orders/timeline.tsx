import type { Page } from "../../../base/page.js";
import type { TimelineEntry } from "../../../reports/timeline/entry.js";
import { Card } from "../../ui/parts.js";
import { Pager } from "../../ui/table.js";
import { Time } from "../../ui/values.js";
import { useVisit } from "../../visit.js";
import { momentOf } from "./moments.js";

/** A case's own entries already say this. */
function repeatsCase(entry: TimelineEntry): boolean {
  return (
    (entry.kind === "notice" && entry.type === "case.opened") ||
    (entry.kind === "action" && entry.action === "cases.resolve")
  );
}

export function Timeline({ page }: { page: Page<TimelineEntry> }) {
  const visit = useVisit();
  const { t } = visit;
  return (
    <Card title={t("Timeline", "История")} aside={<span class="muted">{t("Oldest first", "Сначала ранние")}</span>}>
      <ol class="timeline">
        {page.data
          .filter((entry) => !repeatsCase(entry))
          .map((entry) => {
            const { title, detail, major, tone = "neutral", link } = momentOf(visit, entry);
            return (
              <li class={major ? `${tone} major` : tone}>
                <div>
                  {major ? <strong>{title}</strong> : title}
                  {(detail || link) && (
                    <p class="hint">
                      {detail}
                      {detail && link && " · "}
                      {link && <a href={link.href}>{link.text}</a>}
                    </p>
                  )}
                </div>
                <Time at={entry.at} style="second" />
              </li>
            );
          })}
      </ol>
      <Pager next={page.next} />
    </Card>
  );
}
