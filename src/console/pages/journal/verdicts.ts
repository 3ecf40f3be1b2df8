import type { Verdict } from "../../../inbox/verdict.js";
import type { Vocabulary } from "../../ui/states.js";

export const VERDICT_MEANINGS: Vocabulary<Verdict> = {
  applied: ["Entered in the books.", "Записано в учёт."],
  queued: ["The provider is asked, and its answer is booked.", "Провайдеру уходит запрос, и учитывается его ответ."],
  unmatched: [
    "Booked before the shop had created the order. It counts once the order exists.",
    "Учтено раньше, чем магазин создал заказ. Засчитывается, как только заказ появится.",
  ],
  duplicate: ["Already dealt with. Nothing was booked twice.", "Уже обработано. Дважды ничего не учтено."],
  ignored: ["It says nothing about money, or contradicts the books.", "Событие не о деньгах или противоречит учёту."],
  foreign: ["Another shop's payment. Nothing was booked.", "Платёж другого магазина. Ничего не учтено."],
  wrong_mode: [
    "A test event in live mode, or the reverse. Nothing was booked.",
    "Тестовое событие в боевом режиме или наоборот. Ничего не учтено.",
  ],
  bad_signature: ["A forgery, or the webhook secret is wrong.", "Подделка или неверный секрет вебхука."],
  stale: [
    "Its signed time is over 5 minutes off: an old copy, or a wrong clock.",
    "Время подписи расходится больше чем на 5 минут: старая копия или неверные часы.",
  ],
  malformed: ["Signed, but it cannot be read as an event.", "Подпись верна, но событие не удалось разобрать."],
  too_large: ["Refused unread, for its size.", "Отклонено без чтения из-за размера."],
  handler_failed: [
    "The money is booked, but the shop's code failed. It is tried again.",
    "Деньги учтены, но код магазина дал сбой. Будет повтор.",
  ],
  store_unavailable: [
    "Not stored. The provider was asked to send it again.",
    "Не сохранено. Провайдера попросили отправить ещё раз.",
  ],
  busy: [
    "Not finished yet. The provider was asked to send it again.",
    "Ещё не обработано. Провайдера попросили отправить ещё раз.",
  ],
  body_consumed: [
    "The shop's server read the body before its signature could be checked. A developer must fix this.",
    "Сервер магазина прочитал тело до проверки подписи. Это должен исправить разработчик.",
  ],
};
