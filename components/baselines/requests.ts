export const BASELINES = '/api/v1/baselines';
