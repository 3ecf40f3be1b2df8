export type { Mail, Mailer } from "../../effects/staff/email.js";
export { type FastifyTillbookOptions, fastifyTillbook } from "./fastify.js";
export { type NodeHandler, nodeHandler } from "./handler.js";
export { journalFile } from "./journal-file.js";
export { smtp } from "./smtp.js";
export { type WebhookHandler, webhookHandler } from "./webhook.js";
