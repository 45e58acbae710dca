{{- $forge := dict "root" . "name" "forge" }}
{{- with .Values.forge.cache }}
{{- if and .enabled (not .existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- include "cadre.metadata" (dict "root" $ "name" "forge" "id" "models") | nindent 2 }}
spec: {{- include "cadre.claim" . | nindent 2 }}
{{- end }}
{{- end }}

{{- with .Values.forge.keda }}
{{- if and .enabled (not $.Values.maintenance) }}
{{- $own := printf "{job=%q}" (include "cadre.prometheusJob" $) }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "cadre.metadata" $forge | nindent 2 }}
spec:
  scaleTargetRef: { name: {{ include "cadre.name" $forge }} }
  minReplicaCount: {{ .minReplicas }}
  maxReplicaCount: {{ .maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: { stabilizationWindowSeconds: 600 }
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ quote .prometheusUrl }}
        # Every instance reports the same queue, or NaN while it cannot see it.
        query: {{ printf "max(cadre_forge_queue_depth%s >= 0) + sum(cadre_forge_jobs_running%s)" $own $own | quote }}
        threshold: {{ quote .jobsPerReplica }}
{{- end }}
{{- end }}
