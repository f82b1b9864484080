evenhand_library(report LINK evenhand_audit $<TARGET_NAME_IF_EXISTS:evenhand_mitigate>
  $<TARGET_NAME_IF_EXISTS:evenhand_laundering>)
