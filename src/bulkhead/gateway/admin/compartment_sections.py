from bulkhead.gateway.admin.sections.compartments import slot_along

__all__ = ["slot_along"]
