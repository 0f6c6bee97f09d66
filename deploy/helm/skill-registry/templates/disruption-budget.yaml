{{- if .Values.disruptionBudget.enabled -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "registry.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "registry.selector" . | nindent 6 }}
  maxUnavailable: {{ .Values.disruptionBudget.maxUnavailable }}
  # No pod is ready while the database is down, and that must not keep a node from being drained.
  unhealthyPodEvictionPolicy: AlwaysAllow
{{- end }}
