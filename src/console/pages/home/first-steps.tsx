import { Card } from "../../ui/parts.js";
import { useVisit } from "../../visit.js";

export function FirstSteps() {
  const { t, href, may, settings } = useVisit();
  const { sources, basePath } = settings;
  const keyText = t("Give your shop an API key with the role “Shop”.", "Выдайте магазину ключ API с ролью «Магазин».");
  return (
    <Card title={t("What to do first", "С чего начать")}>
      <ol class="first-steps">
        <li>
          {sources.size > 0
            ? t(
                "In your provider's dashboard, send webhooks to this server at:",
                "В кабинете провайдера направьте вебхуки на этот сервер по пути:",
              )
            : t("Add a payment provider to the settings.", "Добавьте платёжного провайдера в настройки.")}
          {[...sources.keys()].map((source) => (
            <p>
              <code>{`${basePath}/webhooks/${source}`}</code>
            </p>
          ))}
        </li>
        <li>{may("admin") ? <a href={href("/keys/new")}>{keyText}</a> : keyText}</li>
        <li>
          {t("Have the shop create an order:", "Создайте заказ из магазина:")}{" "}
          <code>{`POST ${basePath}/v1/orders`}</code>
        </li>
        <li>{t("Pay for it. The payment will appear here.", "Оплатите его. Платёж появится здесь.")}</li>
      </ol>
    </Card>
  );
}
