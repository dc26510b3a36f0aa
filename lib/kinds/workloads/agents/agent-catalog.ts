/** Metrics and log agents, known by the repository of their image. */
const AGENTS: readonly (readonly [name: string, repository: RegExp])[] = [
  ['Datadog', /datadog[^/]*\/(cluster-)?agent$/],
  ['Fluent Bit', /fluent-?bit$/],
  ['Fluentd', /(^|\/)fluentd[^/]*$/],
  ['Promtail', /promtail$/],
  ['Grafana Alloy', /grafana\/(alloy|agent)$/],
  ['Vector', /(timberio|vectordotdev)\/vector$/],
  ['OpenTelemetry Collector', /(opentelemetry|otel)-collector[^/]*$/],
  ['Elastic agent', /(^|\/)(filebeat|metricbeat|elastic-agent)[^/]*$/],
  ['New Relic', /newrelic\/(infrastructure-bundle|infrastructure-k8s|nri-kubernetes|newrelic-fluentbit-output)$/],
  ['Dynatrace', /\/oneagent$/],
  ['CloudWatch agent', /cloudwatch-agent$/],
  ['Telegraf', /(^|\/)telegraf$/],
  ['Node exporter', /node[-_]exporter$/],
];

export function agentIn(image: string | undefined): string | undefined {
  const repository = image?.replace(/@.*$/, '').replace(/:[^/]*$/, '') ?? '';
  return AGENTS.find(([, pattern]) => pattern.test(repository))?.[0];
}
