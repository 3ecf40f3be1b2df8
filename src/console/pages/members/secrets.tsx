import { randomBytes } from "node:crypto";
import type { Member } from "../../../access/directory.js";
import type { View } from "../../page.js";
import { Banner, Card, Heading } from "../../ui/parts.js";
import type { Visit } from "../../visit.js";
import { type Kind, listOf } from "./kinds.js";

const PASSWORD_BYTES = 10;
const ACTIONS_LOOKED_AT = 100;

/** In groups of five, to be read aloud or typed. */
export function newPassword(): string {
  return randomBytes(PASSWORD_BYTES)
    .toString("hex")
    .replace(/.{5}(?=.)/g, "$&-");
}

/**
 * A secret is shown in the answer to its post, which a reload sends again. So the form carries this mark of the
 * visitor's latest such action, and once that has moved on, the form has been used.
 */
export async function markOf({ till, signedIn }: Visit, action: string): Promise<string> {
  const { data } = await till.actions.list({ actor: signedIn?.user.id, limit: ACTIONS_LOOKED_AT });
  const latest = data.find((one) => one.action === action);
  return latest ? `${latest.subject} ${latest.at}` : "";
}

export function secretView(visit: Visit, kind: Kind, member: Member, secret: string): View {
  const { t, href } = visit;
  const list = listOf(visit, kind);
  const advice =
    kind === "keys"
      ? t("Keep it among your server's secrets.", "Сохраните его среди секретов вашего сервера.")
      : t(
          `Pass it on privately. They sign in as ${member.email}, and can change it on their own page.`,
          `Передайте его лично. Логин — ${member.email}; пароль можно сменить на своей странице.`,
        );
  const body = (
    <div class="stack narrow">
      <Heading title={member.name} up={list} />
      <Card title={kind === "keys" ? t("The new key", "Новый ключ") : t("The new password", "Новый пароль")}>
        <pre class="secret">{secret}</pre>
        <Banner
          tone="warning"
          title={t("Copy it now: it is shown only once", "Скопируйте сейчас: он показан один раз")}
        >
          {advice}
        </Banner>
        <div class="row">
          <a class="button primary" href={href(list.path)}>
            {t("Done", "Готово")}
          </a>
        </div>
      </Card>
    </div>
  );
  return { title: member.name, section: kind, body };
}
