// Where an agent's settings say that its data goes. Only the host is kept: a URL may hold a token or a password.

const BACKEND_VARIABLE =
  /^(DD_(SITE|DD_URL|URL|APM_DD_URL|LOGS_CONFIG_(LOGS_)?DD_URL)|OTEL_EXPORTER_OTLP_(\w+_)?ENDPOINT|(FLUENT_)?(ELASTICSEARCH|OPENSEARCH|LOKI|SPLUNK(_HEC)?|GRAYLOG|LOGSTASH|FORWARD|INFLUX(DB)?|REMOTE_WRITE)_(HOSTS?|URL|ENDPOINT)|FLEET_URL|ENDPOINT)$/;
const BACKEND_FLAG = /^--?(client\.url|remote-?write\.url)=(.+)$/i;

/** The line that opens the outputs of Fluent Bit, Fluentd, Promtail, Vector, Beats, Telegraf, Alloy or a collector. */
const OUTPUT_SECTION =
  /^\s*(\[OUTPUT\]|<match\b|\[+(sinks|outputs)\.|(clients?|exporters|sinks|outputs?(\.\w+)?|remote_write):|(loki\.write|prometheus\.remote_write|otelcol\.exporter)\b)/i;
const ADDRESS_SETTING = /^[\s-]*(?:hosts?|url|uri|endpoint|address)s?(?:\s*[:=]\s*|\s+)\[?\s*["']?([^\s"',\]]+)/i;
const HOST = /^(?:[a-z][a-z0-9+.-]*:\/{2,3})?(?:.*@)?([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?)(?::\d+)?(?:[/?,]|$)/i;
const THIS_MACHINE = /^(localhost|127\.[\d.]+|0\.0\.0\.0)$/;

function hostIn(address: string | undefined): string | undefined {
  const host = HOST.exec(address?.trim() ?? '')?.[1]?.toLowerCase();
  return host === undefined || THIS_MACHINE.test(host) ? undefined : host;
}

export function backendInVariable(name: string, value: string | undefined): string | undefined {
  return BACKEND_VARIABLE.test(name) ? hostIn(value) : undefined;
}

export function backendInArgument(argument: string | undefined): string | undefined {
  return hostIn(BACKEND_FLAG.exec(argument ?? '')?.[2]);
}

/** A section runs to the next line that is indented no deeper than its heading, or in TOML to the next table. */
export function backendsInFile(text: string): string[] {
  const hosts: string[] = [];
  let open: { indent: number; isTable: boolean } | undefined;
  for (const line of text.split('\n')) {
    const indent = line.search(/\S/);
    const first = line.charAt(indent);
    if (indent < 0 || first === '#') continue;
    if (open && (open.isTable ? first === '[' : indent <= open.indent && first !== '-')) open = undefined;
    if (open === undefined && OUTPUT_SECTION.test(line)) open = { indent, isTable: first === '[' };
    const host = open && hostIn(ADDRESS_SETTING.exec(line)?.[1]);
    if (host) hosts.push(host);
  }
  return hosts;
}
