export const outboxApi = {};
