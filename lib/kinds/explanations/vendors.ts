import type { Explanations } from './explanation';

export const VENDORS: Explanations = {
  'kustomize.toolkit.fluxcd.io/Kustomization': {
    text: 'A Kustomization has Flux build one folder of a source and apply the result to the cluster. It does so again at each interval, which undoes hand edits to the fields that it declares.',
  },
  'helm.toolkit.fluxcd.io/HelmRelease': {
    text: 'A HelmRelease has Flux install a Helm chart with given values, and upgrade it when either changes. It also says what to do when an upgrade fails, such as retry or roll back.',
  },
  'source.toolkit.fluxcd.io/GitRepository': {
    text: 'A GitRepository has Flux fetch a branch, tag or commit at an interval. It applies nothing itself: Kustomizations and charts use the files that it fetched.',
  },
  'source.toolkit.fluxcd.io/OCIRepository': {
    text: 'An OCIRepository has Flux fetch manifests or a chart from a container registry at an interval. It applies nothing itself: Kustomizations and HelmReleases use what it fetched.',
  },
  'source.toolkit.fluxcd.io/Bucket': {
    text: 'A Bucket has Flux fetch files from object storage at an interval. It applies nothing itself: Kustomizations and charts use what it fetched.',
  },
  'source.toolkit.fluxcd.io/ExternalArtifact': {
    text: 'An ExternalArtifact holds files that another controller has put together for Flux, often from parts of several sources. Kustomizations and HelmReleases use it as they would a repository.',
  },
  'source.toolkit.fluxcd.io/HelmChart': {
    text: 'A HelmChart has Flux fetch or package one version of a chart from a source. Flux usually creates it on behalf of a HelmRelease.',
  },
  'source.toolkit.fluxcd.io/HelmRepository': {
    text: 'A HelmRepository tells Flux where a collection of Helm charts is published. HelmCharts look up their name and version there.',
  },
  'image.toolkit.fluxcd.io/ImageRepository': {
    text: 'An ImageRepository has Flux list the tags of one container image at an interval. ImagePolicies choose from that list.',
  },
  'image.toolkit.fluxcd.io/ImagePolicy': {
    text: 'An ImagePolicy picks the newest of an image’s tags by a rule, such as a range of versions. Its choice shows in its status, for an automation to write to Git.',
  },
  'image.toolkit.fluxcd.io/ImageUpdateAutomation': {
    text: 'An ImageUpdateAutomation has Flux commit the tags that ImagePolicies chose to marked lines in a Git repository. The cluster changes only when that commit is applied like any other.',
  },
  'notification.toolkit.fluxcd.io/Receiver': {
    text: 'A Receiver gives Flux a webhook address for a Git host or a registry to call. A call makes the listed objects reconcile at once, without waiting for their interval.',
  },
  'notification.toolkit.fluxcd.io/Provider': {
    text: 'A Flux Provider describes a place to send notifications, such as a chat channel or a Git host. Alerts decide which events go there.',
  },
  'notification.toolkit.fluxcd.io/Alert': {
    text: 'An Alert picks events of Flux objects by their source and severity. It sends those that match to one Provider.',
  },
  'helm.sh/Release': {
    text: 'A Helm release is one installation of a chart, with a numbered revision for each upgrade or rollback. It is no API object: Helm keeps a record of each revision in a Secret.',
  },
  'argoproj.io/Application': {
    text: 'An Application tells Argo CD which manifests belong in which cluster and namespace. Argo CD reports whether the two match, and applies the difference on request or automatically.',
  },
  'argoproj.io/ApplicationSet': {
    text: 'An ApplicationSet makes Argo CD Applications from one template, one for each cluster, folder or other item that its generators find. Edits to those Applications are normally overwritten from the template.',
  },
  'argoproj.io/AppProject': {
    text: 'An AppProject limits the repositories that a group of Argo CD Applications may use, and where and what they may deploy. Every Application belongs to exactly one.',
  },
  'argoproj.io/Rollout': {
    text: 'A Rollout runs pods as a Deployment does, but releases a new version in canary steps or by a blue-green switch. It can pause for approval, and go back if an analysis fails.',
  },
  'argoproj.io/AnalysisRun': {
    text: 'An AnalysisRun takes measurements, such as an error rate, and judges them against set conditions. Its result tells a Rollout to go on, pause or abort.',
  },
  'argoproj.io/Experiment': {
    text: 'An Experiment runs one or more versions of a pod template side by side, usually for a limited time. Analyses can compare them before any is released.',
  },
  'argoproj.io/AnalysisTemplate': {
    text: 'An AnalysisTemplate says what to measure during a release, and which values count as success. Rollouts in its namespace start AnalysisRuns from it.',
  },
  'argoproj.io/ClusterAnalysisTemplate': {
    text: 'A ClusterAnalysisTemplate says what to measure during a release, and which values count as success. Rollouts in any namespace can start AnalysisRuns from it.',
  },
  'cert-manager.io/Certificate': {
    text: 'A Certificate asks cert-manager for a TLS certificate for given names, from a given issuer. The result is kept in a Secret, and renewed before it expires.',
  },
  'cert-manager.io/CertificateRequest': {
    text: 'A CertificateRequest is one attempt to have an issuer sign a certificate. A Certificate makes a new one for each issue or renewal, so it is the place to look when that fails.',
  },
  'cert-manager.io/Issuer': {
    text: 'An Issuer tells cert-manager how to get certificates signed, for example by an ACME server or a private authority. It serves only its own namespace.',
  },
  'cert-manager.io/ClusterIssuer': {
    text: 'A ClusterIssuer tells cert-manager how to get certificates signed, for example by an ACME server or a private authority. Certificates in every namespace can use it.',
  },
  'acme.cert-manager.io/Order': {
    text: 'An Order tracks one request for a certificate at an ACME server. It makes a Challenge for each name whose ownership has still to be proved.',
  },
  'acme.cert-manager.io/Challenge': {
    text: 'A Challenge proves control of one domain name to an ACME server, by serving a token over HTTP or publishing it in DNS. One that stays pending usually means that the token cannot be reached.',
  },
  'pkg.crossplane.io/Provider': {
    text: 'A Crossplane Provider installs the kinds and the controller for one outside system, such as a cloud. Objects of those kinds then create and manage real resources there.',
  },
  'pkg.crossplane.io/ProviderRevision': {
    text: 'A ProviderRevision is one installed version of a Crossplane Provider. Only the active one runs its controller, and older ones are kept to roll back to.',
  },
  'pkg.crossplane.io/Configuration': {
    text: 'A Crossplane Configuration installs a package of resource definitions and Compositions. It also brings in the providers and functions that they depend on.',
  },
  'pkg.crossplane.io/ConfigurationRevision': {
    text: 'A ConfigurationRevision is one installed version of a Crossplane Configuration. Only the active one controls the package’s objects, and older ones are kept to roll back to.',
  },
  'pkg.crossplane.io/Function': {
    text: 'A Crossplane Function installs a program that Compositions call as a step of their pipeline. It helps to work out which resources a composite resource should have.',
  },
  'pkg.crossplane.io/FunctionRevision': {
    text: 'A FunctionRevision is one installed version of a Crossplane Function. Compositions call the active one, and older ones are kept to roll back to.',
  },
  'apiextensions.crossplane.io/CompositeResourceDefinition': {
    text: 'A CompositeResourceDefinition adds a kind of a platform team’s own design, such as a database with three settings. Crossplane makes the CRD for it, and Compositions say what each such object turns into.',
  },
  'apiextensions.crossplane.io/Composition': {
    text: 'A Composition is Crossplane’s recipe for turning one composite resource into the resources behind it. One kind can have several, for example one for each cloud.',
  },
  'cluster.x-k8s.io/Cluster': {
    text: 'A Cluster stands for a whole Kubernetes cluster that Cluster API manages from this one. It points at the objects that provide its infrastructure and its control plane.',
  },
  'cluster.x-k8s.io/Machine': {
    text: 'A Machine asks Cluster API for one server that will join a managed cluster as a node. A change normally replaces it with a new one.',
  },
  'cluster.x-k8s.io/MachineDeployment': {
    text: 'A MachineDeployment keeps a number of worker Machines, and replaces them gradually when their template changes. It does so through MachineSets, as a Deployment does through ReplicaSets.',
  },
  'cluster.x-k8s.io/MachineSet': {
    text: 'A MachineSet keeps a fixed number of Machines of one template. A MachineDeployment usually owns it and sets that number.',
  },
  'cluster.x-k8s.io/MachinePool': {
    text: 'A MachinePool asks for a group of nodes that the infrastructure provider scales as one, such as a cloud’s scaling group. Cluster API sets the size and leaves the single servers to the provider.',
  },
  'controlplane.cluster.x-k8s.io/KubeadmControlPlane': {
    text: 'A KubeadmControlPlane keeps the Machines that run a managed cluster’s API server and, usually, its etcd. It upgrades them by replacing one at a time.',
  },
  'cluster.x-k8s.io/MachineHealthCheck': {
    text: 'A MachineHealthCheck watches the nodes of chosen Machines, and has those that stay unhealthy replaced. It can be set to hold back when too many fail at once.',
  },
};
