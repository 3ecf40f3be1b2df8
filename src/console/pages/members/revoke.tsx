import { type ConsolePage, get, post, redirect } from "../../page.js";
import { Form } from "../../ui/fields.js";
import { Banner, Card, Heading } from "../../ui/parts.js";
import { path } from "../../visit.js";
import { problem } from "../problems.js";
import { type Kind, listOf } from "./kinds.js";
import { memberView, notYourself } from "./member.js";

export function revokePages(kind: Kind): ConsolePage[] {
  return [
    get(`/${kind}/:id/revoke`, "admin", async (visit, { params: { id }, by }) => {
      const { t, href } = visit;
      const member = await visit.till[kind].get(id);
      if (!member) return problem(visit, "not_found");
      const own = path`/${kind}/${id}`;
      if (member.revokedAt || id === by) return redirect(visit, own);
      const title = t(`Revoke ${member.name}?`, `Отозвать доступ: ${member.name}?`);
      const body = (
        <div class="stack narrow">
          <Heading title={title} lead={member.email} up={listOf(visit, kind)} />
          <Card>
            <p>
              {t(
                "Access ends at once, and this cannot be undone. Refunds that they asked for or approved, and that have not been sent yet, will be refused.",
                "Доступ прекратится сразу, отменить это нельзя. Запрошенные или согласованные от этого имени возвраты, которые ещё не отправлены, будут отклонены.",
              )}
            </p>
            {member.fromSettings && (
              <Banner tone="warning" title={t("This is TILLBOOK_API_KEY", "Это TILLBOOK_API_KEY")}>
                {t(
                  "The terminal commands, and all else that uses it, will stop working until the setting has a new key.",
                  "Команды терминала и всё, что его использует, перестанут работать, пока в настройках не появится новый ключ.",
                )}
              </Banner>
            )}
            <Form action={`${own}/revoke`} layout="row">
              <button type="submit" class="danger">
                {t("Revoke access", "Отозвать доступ")}
              </button>
              <a class="button" href={href(own)}>
                {t("Keep it", "Оставить")}
              </a>
            </Form>
          </Card>
        </div>
      );
      return { title, section: kind, body };
    }),

    post(`/${kind}/:id/revoke`, "admin", async (visit, { params: { id }, by }) => {
      const self = id === by && (await visit.till[kind].get(id));
      if (self) return memberView(visit, kind, self, { status: 409, errors: { form: notYourself(visit) } });
      const result = await visit.till[kind].revoke(id, by);
      return result.ok ? redirect(visit, path`/${kind}/${id}`, { done: "revoked" }) : problem(visit, result.code);
    }),
  ];
}
