import type { SignIn } from "../../../access/sign-ins.js";
import type { Page } from "../../../base/page.js";
import { Form } from "../../ui/fields.js";
import { Badge, Card } from "../../ui/parts.js";
import { PAGE_SIZE, Pager, Table } from "../../ui/table.js";
import { Time } from "../../ui/values.js";
import { useVisit, type Visit } from "../../visit.js";

export function signInsOf({ till, query }: Visit, userId?: string): Promise<Page<SignIn>> {
  return till.signIns.list({ userId, limit: PAGE_SIZE, after: query.after });
}

interface Props {
  page: Page<SignIn>;
  /** Where the form that ends one is posted. */
  action: string;
  /** Whether they are of several people. */
  named?: boolean;
}

export function SignIns({ page, action, named = false }: Props) {
  const { t, signedIn, path } = useVisit();
  return (
    <Card title={t("Live sign-ins", "Активные входы")}>
      <Table
        items={page.data}
        empty={t("Each signed-in browser appears here.", "Здесь появится каждый браузер, с которого выполнен вход.")}
        columns={[
          named && { label: t("Who", "Кто"), cell: ({ userName }) => <span class="id">{userName}</span> },
          { label: t("Signed in", "Вход"), cell: ({ createdAt }) => <Time at={createdAt} /> },
          { label: t("Ends", "Действует до"), cell: ({ expiresAt }) => <Time at={expiresAt} /> },
          {
            label: t("Browser", "Браузер"),
            kind: "text",
            cell: ({ agent, method }) => (
              <span class="hint">
                {[method === "access" && "Cloudflare Access", agent].filter(Boolean).join(" · ")}
              </span>
            ),
          },
          {
            label: t("Actions", "Действия"),
            kind: "actions",
            cell: ({ id }) =>
              id === signedIn?.signInId ? (
                <div class="row">
                  <Badge tone="good">{t("This one", "Текущий")}</Badge>
                </div>
              ) : (
                <Form action={action} hidden={{ id, back: `${path}?done=ended` }} layout="row">
                  <button type="submit" class="small">
                    {t("End", "Завершить")}
                  </button>
                </Form>
              ),
          },
        ]}
      />
      <Pager next={page.next} />
    </Card>
  );
}

export function endedMessage({ t }: Visit): { ended: string } {
  return { ended: t("The sign-in has been ended.", "Вход завершён.") };
}
