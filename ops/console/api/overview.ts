export const overviewApi = {};
