export { type FastifyTillbookOptions, fastifyTillbook } from "./fastify.js";
export { type NodeHandler, nodeHandler } from "./handler.js";
export { journalFile } from "./journal-file.js";
export { type WebhookHandler, webhookHandler } from "./webhook.js";
