import type { ServiceName } from '@cadre/domain';
import type { ServiceDefinition } from '@cadre/platform';

const SERVICES: Record<ServiceName, () => Promise<{ service: ServiceDefinition }>> = {
  gateway: () => import('@cadre/gateway'),
  planner: () => import('@cadre/planner'),
  router: () => import('@cadre/router'),
  executor: () => import('@cadre/executor'),
  forge: () => import('@cadre/forge'),
  reviewer: () => import('@cadre/reviewer'),
  approval: () => import('@cadre/approval'),
  integrator: () => import('@cadre/integrator'),
  notifier: () => import('@cadre/notifier'),
  projector: () => import('@cadre/projector'),
};

export async function loadService(name: ServiceName): Promise<ServiceDefinition> {
  return (await SERVICES[name]()).service;
}
