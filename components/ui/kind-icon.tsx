import clsx from 'clsx';
import {
  Activity,
  Box,
  Boxes,
  BrickWall,
  CalendarClock,
  Camera,
  Copy,
  Database,
  DoorOpen,
  FileText,
  Folder,
  Gauge,
  Globe,
  HardDrive,
  IdCard,
  KeyRound,
  Layers,
  Link2,
  ListChecks,
  ListOrdered,
  Network,
  Package,
  Puzzle,
  Route,
  Scaling,
  ScrollText,
  Server,
  Shield,
  SlidersHorizontal,
  Split,
  SquareStack,
  Umbrella,
  User,
  Users,
  Webhook,
  type LucideIcon,
} from 'lucide-react';
import { createElement, type ReactNode } from 'react';
import { own } from '@/lib/k8s/json';
import type { Category } from '@/lib/k8s/vocabulary';
import { TONES } from './tone';

const CATEGORY_ICONS: Record<Category, LucideIcon> = {
  workloads: Boxes,
  networking: Network,
  storage: HardDrive,
  configuration: SlidersHorizontal,
  security: Shield,
  infrastructure: Server,
  observability: Activity,
};

const KIND_ICONS: Record<string, LucideIcon> = {
  Pod: Box,
  Deployment: Layers,
  ReplicaSet: Copy,
  StatefulSet: ListOrdered,
  DaemonSet: SquareStack,
  Job: ListChecks,
  CronJob: CalendarClock,
  HorizontalPodAutoscaler: Scaling,
  VerticalPodAutoscaler: Scaling,
  PodDisruptionBudget: Umbrella,
  Service: Split,
  Ingress: Globe,
  Gateway: DoorOpen,
  HTTPRoute: Route,
  VirtualService: Route,
  NetworkPolicy: BrickWall,
  PersistentVolumeClaim: Database,
  VolumeSnapshot: Camera,
  ConfigMap: FileText,
  Secret: KeyRound,
  ServiceAccount: IdCard,
  Role: ScrollText,
  ClusterRole: ScrollText,
  RoleBinding: Link2,
  ClusterRoleBinding: Link2,
  User,
  Group: Users,
  MutatingWebhookConfiguration: Webhook,
  ValidatingWebhookConfiguration: Webhook,
  Namespace: Folder,
  ResourceQuota: Gauge,
  CustomResourceDefinition: Puzzle,
  Release: Package,
  'Helm release': Package,
  HelmRelease: Package,
  Application: Package,
  Kustomization: Package,
};

/** The shape shows the kind, and the hue shows its category. Without a kind, this is the category's icon. */
export function KindIcon({
  kind = '',
  category,
  size = 14,
}: {
  kind?: string;
  category: Category;
  size?: number;
}): ReactNode {
  const icon = own(KIND_ICONS, kind) ?? CATEGORY_ICONS[category];
  return createElement(icon, { size, 'aria-hidden': true, className: clsx('shrink-0 text-tone', TONES[category]) });
}
