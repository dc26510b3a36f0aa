import { own } from '@/lib/k8s/json';

export const FRAMEWORKS = {
  'nist-800-53': {
    name: 'NIST SP 800-53',
    version: 'Rev. 5',
    url: 'https://csrc.nist.gov/pubs/sp/800/53/r5/upd1/final',
  },
  'nist-csf': { name: 'NIST CSF', version: '2.0', url: 'https://www.nist.gov/cyberframework' },
  cis: { name: 'CIS Controls', version: 'v8', url: 'https://www.cisecurity.org/controls/v8' },
  attack: {
    name: 'MITRE ATT&CK',
    version: 'Enterprise',
    url: 'https://attack.mitre.org/matrices/enterprise/containers/',
  },
} as const;

export type Control = { framework: keyof typeof FRAMEWORKS; id: string; title: string };

/** To be shown wherever controls are. */
export const CONTROLS_CAVEAT = 'Findings are evidence for assessing the controls named. They do not show compliance.';

/** NIST CSF subcategories have no titles, so the titles here are summaries. */
const CONTROLS = {
  'AC-4': ['nist-800-53', 'Information Flow Enforcement'],
  'AC-6': ['nist-800-53', 'Least Privilege'],
  'AU-2': ['nist-800-53', 'Event Logging'],
  'AU-3': ['nist-800-53', 'Content of Audit Records'],
  'CM-2': ['nist-800-53', 'Baseline Configuration'],
  'CM-6': ['nist-800-53', 'Configuration Settings'],
  'IA-5': ['nist-800-53', 'Authenticator Management'],
  'PR.AA-05': ['nist-csf', 'Permissions are managed, with least privilege'],
  'PR.IR-01': ['nist-csf', 'Networks are protected from unauthorized access'],
  'PR.PS-01': ['nist-csf', 'Configuration management is applied'],
  'PR.PS-04': ['nist-csf', 'Logs are kept for monitoring'],
  '4.1': ['cis', 'Establish and Maintain a Secure Configuration Process'],
  '6.8': ['cis', 'Define and Maintain Role-Based Access Control'],
  '8.5': ['cis', 'Collect Detailed Audit Logs'],
  '13.4': ['cis', 'Perform Traffic Filtering Between Network Segments'],
  T1552: ['attack', 'Unsecured Credentials'],
  T1611: ['attack', 'Escape to Host'],
} as const satisfies Record<string, readonly [Control['framework'], string]>;

type Ids = readonly (keyof typeof CONTROLS)[];
const SETTINGS: Ids = ['CM-6', 'PR.PS-01', '4.1'];
const RIGHTS: Ids = ['AC-6', 'PR.AA-05', '6.8'];
const CONTESTED_SETTING: Ids = ['CM-6', 'PR.PS-01'];

/** By rule id. `attribution` is not a rule: it stands for naming a change's author from the audit log. */
const EVIDENCE: Record<string, Ids> = {
  drift: ['CM-2', ...SETTINGS],
  fight: CONTESTED_SETTING,
  revert: CONTESTED_SETTING,
  'absent-subject': RIGHTS,
  'broad-rights': RIGHTS,
  'plain-text-credential': ['IA-5', 'T1552'],
  'pod-security': ['AC-6', ...SETTINGS, 'T1611'],
  'pod-security-unenforced': [...SETTINGS, 'T1611'],
  'webhook-fails-open': SETTINGS,
  'webhook-no-backend': SETTINGS,
  'no-network-policy': ['AC-4', 'PR.IR-01', '13.4'],
  attribution: ['AU-2', 'AU-3', 'PR.PS-04', '8.5'],
};

/** The controls that a rule's findings give evidence for. Rules about health have none. */
export function controlsFor(rule: string): Control[] {
  return (own(EVIDENCE, rule) ?? []).map((id) => ({ framework: CONTROLS[id][0], id, title: CONTROLS[id][1] }));
}

/** "NIST SP 800-53 Rev. 5 AC-6". */
export function controlLabel({ framework, id }: Control): string {
  const { name, version } = FRAMEWORKS[framework];
  return framework === 'attack' ? `${name} ${id}` : `${name} ${version} ${id}`;
}
